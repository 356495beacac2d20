package catalog

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

var msbuildRule = rule{
	ID: "dotnet/msbuild", Tool: "MSBuild", When: surface.Build,
	Doc: "MSBuild evaluates project files and their imports on restore and when an editor loads the project. A target that " +
		"runs, downloads or writes something holds, as do custom tasks, imports, build events, restore sources and response " +
		"files. Package references, versions and compiler settings do not.",
}

var dotnetSurfaces = []*surface.Surface{
	{
		Rule: msbuildRule, Paths: "**/*.{props,targets,proj,csproj,vbproj,fsproj,vcxproj,sqlproj,shproj,esproj,njsproj,pyproj,wixproj,wapproj,dcproj,nuproj,msbuildproj,csproj.user}",
		Format: tree.XML, Origins: registryOrigins,
		Keys: []key{
			{Match: "project/target", Role: controls, Unit: "target", If: hasFieldOf("Exec", "exec", "DownloadFile", "WriteLinesToFile", "MSBuild", "Unzip")},
			{Match: "**/exec/command **/{Pre,Post}{Build,Link}Event{,/command} **/CustomBuild{,Step}/command", Role: command},
			{Match: "**/{exec,DownloadFile,UsingTask,Import,Analyzer} project/InitialTargets", Role: controls},
			{
				Match: "**/PropertyGroup/{Restore*Sources,RestoreConfigFile,Restore*FallbackFolders,RestorePackagesPath,Custom{Before,After}*," +
					"*ToolPath,*ToolExe,DirectoryBuild*Path,MSBuild*Path,RunCommand}",
				Role: controls,
			},
		},
	},
	{Rule: msbuildRule, Paths: "**/{directory.build,msbuild}.rsp", Format: tree.Lines, Default: controls},
	{
		Rule: packageRegistryRule, Paths: "**/nuget.config", Format: tree.XML, Origins: registryOrigins,
		Keys: []key{
			{Match: "*/{packageSources,packageSourceMapping,packageSourceCredentials,disabledPackageSources,fallbackPackageFolders,trustedSigners}", Role: controls},
			{Match: "*/config/add", Role: controls, If: isActingNuGetSetting},
		},
	},
}

func isActingNuGetSetting(it *surface.Item) bool {
	name := strings.ToLower(it.Node.Value("key"))
	return strings.Contains(name, "proxy") || slices.Contains([]string{"signaturevalidationmode", "defaultpushsource", "globalpackagesfolder"}, name)
}
